"""What has no source, or is never stepped into: the interpreter implements it itself."""
