import type { Recognized } from '../ecosystem.ts';
import { withoutFlags } from '../parse.ts';

/** Many of these belong to plugins, which need not be installed here. */
const PYTEST_SWITCHES =
  /^(?:-[vqsl]+|-r\w+|-n\w+|--(?:verbose|quiet|cov(?:-branch|-append)?|no-cov\S*|showlocals|no-header|instafail|md-report\S*|emoji))$/;
const PYTEST_OPTIONS =
  /^(?:-[nr]|--(?:cov-(?:report|config|context|fail-under)|junit-?xml|html|color|tb|capture|durations\S*|basetemp|numprocesses|dist|maxprocesses|splits|group|reruns\S*|timeout|log-file))$/;

export function recognizePython([program, ...args]: readonly string[]): Recognized | undefined {
  if (program === 'pytest') {
    const measured = args.filter((arg, at) => args[at - 1] !== '--cov' || arg.startsWith('-'));
    return { use: 'pytest', args: withoutFlags(measured, PYTEST_SWITCHES, PYTEST_OPTIONS) };
  }
  if (program === 'python3' && args[0] === 'manage.py' && args[1] === 'test')
    return { use: 'unittest', args: withoutFlags(args.slice(2), /^--no-?input$/, /^(?:-v|--verbosity)$/) };
  if (program === 'pyright' && !args.some((arg) => /^--(?:verifytypes|createstub)/.test(arg)))
    return { use: 'pyright', args: args.filter((arg) => !/^--(?:outputjson|verbose|stats)$/.test(arg)) };
  if (program === 'mypy')
    return {
      use: 'mypy',
      args: withoutFlags(
        args,
        /^--(?:pretty|install-types|non-interactive|(?:no-)?color-output)$/,
        /^--(?:cache-dir|junit-xml|\S+-report)$/,
      ),
    };
  if (program === 'ruff' && args[0] === 'check')
    return {
      use: 'ruff',
      args: withoutFlags(
        args.slice(1),
        /^--(?:no-fix|no-cache|show-fixes|diff|statistics)$/,
        /^--output-(?:format|file)$/,
      ),
    };
  if (program === 'python3' && args[0] === '-m' && args[1] === 'unittest') {
    const own = withoutFlags(args.slice(2), /^(?:-[vqb]|--(?:verbose|quiet|buffer))$/, /^$/);
    return { use: 'unittest', args: own.join() === 'discover' ? [] : own };
  }
  return undefined;
}
