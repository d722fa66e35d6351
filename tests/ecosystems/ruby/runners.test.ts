import { expect, test } from 'vitest';
import { minitest, rspec } from '../../../src/ecosystems/ruby/runners.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { failures } from '../../support/javascript.ts';
import { observeIn } from '../../support/observe.ts';
import { project } from '../../support/project.ts';
import { expectGuarded } from '../../support/suites.ts';
import { needs } from '../../support/toolchains.ts';

const DOUBLE = { 'lib/double.rb': 'def double_of(n) = n * 2\n' };
const BUG = ['lib/double.rb', '* 2', '* 3'];
const SPECS = {
  'spec/double_spec.rb': `require 'double'
    RSpec.describe 'double' do
      it { expect(double_of(0)).to eq 0 }
      it('of <two>') { expect(double_of(2)).to eq 4 }
    end`,
};
const TESTS = {
  'test/double_test.rb': `require 'minitest/autorun'
    require 'double'
    describe 'double' do
      it('of zero') { assert_equal 0, double_of(0) }
      it('of two') { assert_equal 4, double_of(2) }
    end`,
};

test('RSpec is detected, lists its examples, and is guarded', async () => {
  needs('rspec');
  const failure = await expectGuarded(project({ ...DOUBLE, ...SPECS }), {
    gate: 'rspec',
    id: 'spec/double_spec.rb::double > of <two>',
    bug: BUG,
    skip: ['spec/double_spec.rb', "it('", "xit('"],
  });
  expect(failure).toMatchObject({ line: 4, message: expect.stringContaining('expected: 4 got: 6') });
});

test('minitest runs through Bundler and Rake, and is guarded', async () => {
  needs('minitest');
  const files = {
    '.gitignore': 'Gemfile.lock',
    Gemfile: "gem 'minitest'\ngem 'rake'",
    Rakefile: "require 'rake/testtask'\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }",
  };
  const failure = await expectGuarded(project({ ...DOUBLE, ...TESTS, ...files }), {
    gate: 'minitest',
    id: 'test/double_test.rb::double > of two',
    bug: BUG,
    skip: ['test/double_test.rb', 'assert_equal 4', 'skip; assert_equal 4'],
  });
  expect(failure).toMatchObject({ line: 5, message: 'Expected: 4 Actual: 6' });
});

test.each([
  ['rspec', rspec, SPECS],
  ['minitest', minitest, TESTS],
])(
  '%s tells an early exit, code that does not load, and a gem that is absent',
  async (name, runner, tests) => {
    needs(name);
    const run = (files) => observeIn(temporaryFolder({ ...DOUBLE, ...tests, ...files }), runner);
    const exited = await run({ 'lib/double.rb': 'def double_of(n) = n == 2 ? exit(0) : 0' });
    expect(exited.report.problem ?? exited.exitCode).toBeTruthy();
    expect(failures(await run({ 'lib/double.rb': 'def double_of(' }))).toMatchObject([{ kind: 'unloaded' }]);
    expect(await run({ Gemfile: "gem 'never-installed'" })).toMatchObject({
      ending: 'unrunnable',
      remedy: 'bundle install',
    });
  },
);
