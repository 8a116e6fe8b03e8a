FORMAT_VERSION = 1


def migrate(files, version):
    return files
