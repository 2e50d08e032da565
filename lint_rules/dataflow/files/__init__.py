"""What a project writes to its files, and where it reads them back."""
