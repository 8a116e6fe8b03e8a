import msgspec

from assistant._project.model.domain import Domain

encode_domain = msgspec.json.encode


def decode_domain(data):
    return msgspec.json.decode(data, type=Domain)
