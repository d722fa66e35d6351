# yaml-language-server: $schema=./assets/b3ubot.schema.json
checks:
  lint: { tier: T0, use: biome }
  imports: { tier: T0, run: [node, scripts/check-imports.js] }
  types: { tier: T0, use: tsc }
  # The suite drives real runners, and takes minutes.
  tests: { tier: T1, use: vitest, timeout: 1800 }
env: [B3UBOT_TEST_NO_SKIP]
protect: [scripts/check-imports.js]
hook: { gates: [lint, imports, types] }
