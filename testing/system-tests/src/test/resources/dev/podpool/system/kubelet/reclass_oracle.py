"""Prints, for each model folder below the given one, what reclass makes of its node n: the parameters, or null."""
import collections
import collections.abc
import json
import pathlib
import sys

# reclass 1.7.0 uses a name that Python 3.10 removed.
collections.Iterable = collections.abc.Iterable

import reclass
import reclass.core
import reclass.errors
import reclass.settings
import yaml

results = {}
for model in pathlib.Path(sys.argv[1]).iterdir():
    settings = reclass.settings.Settings(yaml.safe_load((model / "reclass-config.yml").read_text()))
    storage = reclass.get_storage("yaml_fs", str(model / "nodes"), str(model / "classes"), False)
    try:
        results[model.name] = reclass.core.Core(storage, None, settings).nodeinfo("n.example")["parameters"]
    except reclass.errors.ReclassException:
        results[model.name] = None
json.dump(results, sys.stdout)
