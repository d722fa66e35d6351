#!/usr/bin/env node
const { join } = require('node:path');
const { runCompiled } = require('./code-cache.cjs');

const [command = 'help', subcommand] = process.argv.slice(2);
runCompiled(join(__dirname, '../dist/cli/main.cjs'), command === 'hook' ? `hook-${subcommand}` : command);
