import { CONFIG_FILE } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { LoginError } from '../errors.ts';
import type { Setup } from '../kind.ts';
import { settingPath } from '../kind.ts';

/** Where a vendor's API is served and what holds its key, unless the config says. */
export interface EndpointDefaults {
  /** With neither this nor `key_env`, no key is sent. */
  keyVariable?: string;
  baseUrl?(shell: NodeJS.ProcessEnv): string;
}

export interface Endpoint {
  model: string;
  baseURL: string;
  keyVariable: string | undefined;
}

export function resolveEndpoint(vendor: EndpointDefaults, setup: Setup): Endpoint {
  const lacking = (key: 'model' | 'base_url' | 'key_env', what: string): UsageError =>
    new UsageError(
      `The provider ${setup.name} needs ${what}.`,
      `set ${settingPath(setup, key)} in ${CONFIG_FILE}`,
    );
  const { model, base_url: baseURL = vendor.baseUrl?.(setup.shell) ?? '' } = setup.settings;
  const keyVariable = setup.settings.key_env ?? vendor.keyVariable;
  if (!model) throw lacking('model', 'the name of a model');
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    throw lacking('base_url', 'a base URL that starts with http:// or https://');
  }
  // The value is not quoted, as it may well be the key.
  if (keyVariable && !/^[A-Za-z_]\w*$/.test(keyVariable)) {
    throw lacking('key_env', 'the name of a variable in key_env, never the key itself');
  }
  return { model, baseURL, keyVariable };
}

export function requireKey({ name, shell }: Setup, { keyVariable }: Endpoint): string | undefined {
  if (!keyVariable) return undefined;
  const key = shell[keyVariable]?.trim();
  if (key) return key;
  throw new LoginError(
    `The provider ${name} has no key: ${keyVariable} is not set.`,
    `export ${keyVariable}=<your key>`,
  );
}
