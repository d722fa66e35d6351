import type { Config } from './schema.ts';

/** The one entry of `sandbox_allow:` that is no path. */
export const NETWORK = 'network';

export interface SandboxSettings {
  mode: NonNullable<Config['sandbox']>;
  /** As the config has them. */
  allowed: readonly string[];
  network: boolean;
}

export function sandboxSettings(
  config: Config,
  { CI = '', B3UBOT_SANDBOX }: NodeJS.ProcessEnv,
): SandboxSettings {
  const { sandbox = 'auto', sandbox_allow: allowed = [] } = config;
  // The variable can only tighten, since whatever sets it passes no policy gate.
  const mode = B3UBOT_SANDBOX === 'on' ? 'on' : sandbox;
  // In CI the services are disposable.
  return { mode, allowed, network: allowed.includes(NETWORK) || !/^(|0|false)$/i.test(CI) };
}

/** The whole line, so that it can replace the one that is there. */
export function allowingLine({ allowed }: SandboxSettings, entry: string): string {
  const words = [...new Set([...allowed, entry])].map((word) =>
    /^[\w~./-]{2,}$/.test(word) ? word : JSON.stringify(word),
  );
  return `\`sandbox_allow: [${words.join(', ')}]\``;
}
