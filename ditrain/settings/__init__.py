"""Every setting, typed once. Recipes, `key=value` overrides and the reference page all come from here."""
