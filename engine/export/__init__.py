"""What an export asks for, and the formats that need no drawing."""
