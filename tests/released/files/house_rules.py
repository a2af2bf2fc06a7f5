from lintage import Model, RuleViolation, rule, rule_filter


@rule_filter
def is_clean(model: Model) -> bool:
    return "/clean/" in model.original_file_path


@rule
def has_meta(model: Model, keys: tuple[str, ...] = ()):
    """A model has these keys in its meta."""
    for key in keys:
        if key not in model.meta:
            yield RuleViolation(f"No '{key}' in meta.", key=key)
