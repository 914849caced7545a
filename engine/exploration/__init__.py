"""Looking at a table before it is fitted. Values are in the file's own units throughout."""
