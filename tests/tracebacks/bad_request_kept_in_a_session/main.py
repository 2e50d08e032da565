from web.app import App
from web.views import upload


def witness():
    App({"/upload": upload}).handle("/upload", b"data")
