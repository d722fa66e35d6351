import { expect, test } from 'vitest';
import { detectChecks } from '../../src/ecosystems/detect.ts';
import { firstAnswer } from '../../src/ecosystems/index.ts';
import { folderOf } from '../support/native.ts';

const JAVA_TEST = 'src/test/java/ATest.java';

test.each([
  [{ 'pom.xml': '<module>a</module>', 'a/pom.xml': '', [`a/${JAVA_TEST}`]: '' }, ['maven']],
  [{ 'api/pom.xml': '', [`api/${JAVA_TEST}`]: '' }, ['maven@api']],
  [{ 'settings.gradle': '', 'a/build.gradle': '', [`a/${JAVA_TEST}`]: '' }, ['gradle']],
  [{ 'pom.xml': '' }, []],
  [{ 'tests/A/A.csproj': '<PackageReference Include="xunit"/>' }, ['dotnet_test']],
  [{ 'A.csproj': '', 'samples/B.Tests.csproj': '' }, []],
  [{ 'spec/a_spec.rb': "require 'minitest/autorun'" }, ['minitest']],
  [{ 'test/a_test.rb': "require 'test/unit'" }, []],
  [{ 'phpunit.xml': '', 'composer.json': '{ "require-dev": { "pestphp/pest": "3" } }' }, []],
  [{ 'package.json': '{ "scripts": { "test": "bun test" } }', 'a.test.ts': "'bun:test'" }, ['npm_test']],
  [{ 'package.json': '{ "ava": {} }' }, ['ava']],
  [{ 'package.json': '{ "scripts": { "test": "ava && jest" } }' }, ['jest']],
  [{ 'go.mod': '', Makefile: '# go vet ./...' }, []],
  [{ 'go.mod': '', Makefile: 'lint:\n\t$(GO) vet ./...', '.golangci.yml': '' }, ['go_vet', 'golangci_lint']],
  [{ 'Cargo.toml': '' }, []],
  [{ 'Cargo.toml': '[workspace.lints.clippy]', 'a/Cargo.toml': '', 'a/clippy.toml': '' }, ['clippy']],
  [{ 'pyproject.toml': '[tool.pyright]\nvenv = ".venv"' }, []],
  [{ 'pyproject.toml': '[tool.pyright]\nstrict = ["src"]' }, ['pyright']],
  [{ 'package.json': '{}', '.oxlintrc.json': '{}' }, ['oxlint']],
])('%j has the checks %j', (files, names) => {
  expect(detectChecks(folderOf(files)).map(({ name }) => name)).toEqual(names);
});

test.each([
  ['mvnw -B -ntp clean verify -P strict', 'maven verify -P strict'],
  ['mvn test', 'maven'],
  ['mvn package -DskipTests', undefined],
  ['mvn test spotless:apply', undefined],
  ['gradlew check --scan --console plain', 'gradle check'],
  ['gradle build -x test', undefined],
  ['dotnet test -c Release --no-build --collect:Coverage -v normal A.sln', 'dotnet_test -c Release A.sln'],
  ['rspec --format progress --tag fast', 'rspec --tag fast'],
  ['rake test', 'minitest'],
  ['phpunit --coverage-clover c.xml --coverage-text tests', 'phpunit tests'],
  ['deno test -A --coverage=out src', 'deno_test -A src'],
  ['bun test --coverage src', 'bun_test src'],
  ['cargo clippy --all-targets -- -D warnings', 'clippy --all-targets -- -D warnings'],
  ['go vet ./...', 'go_vet'],
  ['golangci-lint run --out-format github-actions --timeout 5m', 'golangci_lint --timeout 5m'],
])("CI's `%s` is the check %s", (command, expected) => {
  const found = firstAnswer(({ recognize }) => recognize?.(command.split(' ')));
  expect(found && [found.use, ...found.args].join(' ')).toBe(expected);
});
