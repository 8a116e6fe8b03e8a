"""Downloads, exports and caches pretrained sentence encoders."""
