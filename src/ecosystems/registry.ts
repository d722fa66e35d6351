import type { Check } from '../core/check.ts';
import type { Adapter } from './adapter.ts';
import { ctest } from './cmake/ctest.ts';
import { command } from './command/command.ts';
import { ledgerRoundtrip } from './command/ledger-roundtrip.ts';
import { script } from './command/script.ts';
import { goTest } from './go/go-test.ts';
import { biome } from './javascript/biome.ts';
import { eslint } from './javascript/eslint.ts';
import { nodeCheck } from './javascript/node-check.ts';
import { npmTest } from './javascript/npm-test.ts';
import { jest, mocha, nodeTest, vitest } from './javascript/runners.ts';
import { tsc } from './javascript/tsc.ts';
import { mypy } from './python/mypy.ts';
import { pyCompile } from './python/py-compile.ts';
import { pytest } from './python/pytest.ts';
import { ruff } from './python/ruff.ts';
import { unittest } from './python/unittest.ts';
import { cargoTest } from './rust/cargo-test.ts';

export const ADAPTERS: Record<Check['use'], Adapter> = {
  py_compile: pyCompile,
  node_check: nodeCheck,
  ledger_roundtrip: ledgerRoundtrip,
  tsc,
  eslint,
  biome,
  ruff,
  mypy,
  pytest,
  unittest,
  vitest,
  jest,
  node_test: nodeTest,
  mocha,
  npm_test: npmTest,
  go_test: goTest,
  cargo_test: cargoTest,
  ctest,
  command,
  script,
};
