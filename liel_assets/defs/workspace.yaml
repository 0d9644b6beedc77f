load_from:
  - python_module:
      module_name: liel_assets.defs.definitions
      location_name: liel
