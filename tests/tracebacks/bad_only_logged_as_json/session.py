class Session:
    def __init__(self, pages):
        self.unread = (page.upper() for page in pages)  # cause
