import { Agent, type Dispatcher, ProxyAgent, fetch as undiciFetch } from 'undici';
import { EnvironmentError } from '../../core/errors.ts';

/** A model may think for longer than the five minutes that Node allows. The call's own limit applies. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;

/** A `fetch` for one server, which obeys the proxy variables as Node's own does not. */
export function createFetch(server: URL, shell: NodeJS.ProcessEnv): typeof fetch {
  const uri = findProxy(server, shell);
  const dispatcher: Dispatcher = uri ? new ProxyAgent({ uri, ...NO_TIMEOUTS }) : new Agent(NO_TIMEOUTS);
  // The two sets of types describe the same standard.
  return ((url: string, init: object) =>
    undiciFetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}

function findProxy({ protocol, hostname, host }: URL, shell: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string | undefined => shell[name] || shell[name.toUpperCase()];
  const exempt = (variable('no_proxy') ?? '').toLowerCase().split(/[\s,]+/);
  const covers = (entry: string): boolean =>
    entry === '*' || [hostname, host].some((name) => `.${name}`.endsWith(entry.replace(/^\*?\.?/, '.')));
  if (LOOPBACK.test(hostname) || exempt.filter(Boolean).some(covers)) return undefined;
  const proxy = variable(`${protocol.slice(0, -1)}_proxy`);
  if (!proxy) return undefined;
  const uri = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (/^https?:/.test(uri) && URL.canParse(uri)) return uri;
  // The value is not quoted, as it may hold a password.
  throw new EnvironmentError(
    `${protocol.slice(0, -1).toUpperCase()}_PROXY is not the URL of an HTTP proxy.`,
    `correct it, or add ${hostname} to NO_PROXY, then run this again`,
  );
}
