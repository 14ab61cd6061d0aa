"""Play in the browser. The page only draws and asks."""
