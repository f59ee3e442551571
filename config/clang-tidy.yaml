Checks: >
  bugprone-*, cert-*, clang-analyzer-*, misc-*, portability-*,
  -bugprone-easily-swappable-parameters,
  -clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling
WarningsAsErrors: '*'
HeaderFilterRegex: '(instrumentation|backends)/src/main/c/'
