"""What the app shows, worked out in full so that the page only has to draw it."""
