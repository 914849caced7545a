"""What the views show, as numbers and words. The window only draws them."""
