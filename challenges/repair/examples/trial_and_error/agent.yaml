schema_version: "0.1"
protocol:
  version: "1"
agent:
  name: trial-and-error
  version: "1.0"
runtime:
  type: managed
  profile: python-3.11
entrypoint: ["python", "-m", "src.main"]
