import type { Check } from '../model/check.ts';
import type { Adapter } from './adapter.ts';
import { biome } from './runners/biome.ts';
import { cargoTest } from './runners/cargo-test.ts';
import { command } from './runners/command.ts';
import { ctest } from './runners/ctest.ts';
import { eslint } from './runners/eslint.ts';
import { goTest } from './runners/go-test.ts';
import { jest } from './runners/jest.ts';
import { ledgerRoundtrip } from './runners/ledger-roundtrip.ts';
import { mocha } from './runners/mocha.ts';
import { mypy } from './runners/mypy.ts';
import { nodeCheck } from './runners/node-check.ts';
import { nodeTest } from './runners/node-test.ts';
import { npmTest } from './runners/npm-test.ts';
import { pyCompile } from './runners/py-compile.ts';
import { pytest } from './runners/pytest.ts';
import { ruff } from './runners/ruff.ts';
import { script } from './runners/script.ts';
import { tsc } from './runners/tsc.ts';
import { unittest } from './runners/unittest.ts';
import { vitest } from './runners/vitest.ts';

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
