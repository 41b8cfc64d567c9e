- id: ascii3d
  name: ascii3d build --check
  description: Fails if an output that ascii3d.toml lists is missing or out of date.
  entry: ascii3d build --check
  language: python
  pass_filenames: false
  always_run: true
