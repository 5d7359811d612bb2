MEMORY = "memories/MEMORY.md"
SKILL = "skills/writing/field-notes/SKILL.md"


def settle(*devices):
    return [device.sync() for device in (*devices, *devices)][-1]


def held(result):
    return {item["path"] for item in result["held"]}
