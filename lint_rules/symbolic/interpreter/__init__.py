"""An abstract interpreter that knows Python's attribute protocol. It follows one path."""
