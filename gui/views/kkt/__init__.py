"""The KKT view: a picture of the gradients, beside the four conditions."""
