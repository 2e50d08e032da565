import zlib


class Upload:
    def __init__(self, data):
        self.data = data
        self.packer = zlib.compressobj()  # cause
