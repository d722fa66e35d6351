#!/usr/bin/env node
const { join } = require('node:path');
const { runCompiled } = require('./code-cache.cjs');

const [command = 'help', subcommand] = process.argv.slice(2);
const bundle = join(__dirname, '../dist/cli', process.env.B3UBOT_DEBUG ? 'debug.cjs' : 'main.cjs');
runCompiled(bundle, command === 'hook' ? `hook-${subcommand}` : command);
