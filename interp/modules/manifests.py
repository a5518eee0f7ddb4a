"""Reading `package.yaml`. The result is cached, so only a project's first run imports this."""

from __future__ import annotations

import re

import yaml

from interp.modules.cache.entries import Manifest
from interp.modules.errors import LoadError
from interp.modules.files import read_bytes


def read_manifest(path: str, revision: str) -> Manifest:
    try:
        fields = yaml.load(read_bytes(path).decode("utf-8-sig"), yaml.BaseLoader)  # every scalar stays a text
    except UnicodeDecodeError as error:
        raise LoadError(f"{path} is not UTF-8: the byte at offset {error.start} is invalid.") from None
    except yaml.MarkedYAMLError as error:
        place = f":{error.problem_mark.line + 1}:{error.problem_mark.column + 1}" if error.problem_mark else ""
        raise LoadError(f"{path}{place}: invalid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise LoadError(f"{path}: invalid YAML: {str(error).splitlines()[0]}.") from None
    if not isinstance(fields, dict) or not fields.get("name"):
        raise LoadError(f"{path} must give the project's name, as in `name: My_Project`.")

    def setting(key: str, default: str, pattern: str, expected: str) -> str:
        value = fields.get(key) or default
        if not isinstance(value, str) or not re.fullmatch(pattern, value):
            raise LoadError(f"{path}: `{key}` must be {expected}, not {value!r}.")
        return value

    word = r"[^\W\d]\w*", "one word of letters, digits and underscores"
    name = setting("normalized-name", name_in_code(setting("name", "", ".+", "a line of text")), *word)
    prefer_local = setting("prefer-local-libraries", "false", "(?i)true|false", "true or false")
    return Manifest(revision, f"{setting('namespace', 'local', *word)}.{name}", prefer_local.lower() == "true")


def name_in_code(name: str) -> str:
    """The name as code must spell it: `my project` is `MyProject`."""
    joined = "".join(word[0].upper() + word[1:] for word in re.findall(r"\w+", name))
    return joined if joined[:1].isalpha() else f"Project_{joined}"
