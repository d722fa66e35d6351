import type { LanguageModel } from 'ai';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { EnvironmentError, UsageError } from '../../core/errors.ts';
import { type Kind, type Setup, settingPath } from '../kind.ts';

/** A model API. */
interface Vendor {
  /** The variable that holds the key, unless `key_env` names another. With neither, no key is sent. */
  keyVariable?: string;
  /** Where it is served, unless `base_url` says. */
  baseUrl?(shell: NodeJS.ProcessEnv): string;
  maxOutputTokens?: number;
  /** Loads the SDK. */
  connect(model: string, server: { baseURL: string; apiKey: string | undefined }): Promise<LanguageModel>;
}

export interface Endpoint {
  model: string;
  baseURL: string;
  keyVariable: string | undefined;
}

export function modelApi(vendor: Vendor): Kind {
  return {
    takes: ['model', 'base_url', 'key_env', 'timeout', 'usd_per_million'],
    readiness(setup) {
      const { model, baseURL, keyVariable } = endpointOf(vendor, setup);
      return keyVariable && !setup.shell[keyVariable]
        ? { usable: false, detail: `${keyVariable} is not set` }
        : { usable: true, detail: `${model} at ${new URL(baseURL).host}` };
    },
    create(setup) {
      const endpoint = endpointOf(vendor, setup);
      return {
        name: setup.name,
        label: `${setup.name} (${endpoint.model})`,
        leftovers: [],
        async call(request) {
          const apiKey = keyOf(setup, endpoint);
          const { converse } = await import('./conversation.ts');
          const model = await vendor.connect(endpoint.model, { baseURL: endpoint.baseURL, apiKey });
          return converse({ setup, endpoint, model, maxOutputTokens: vendor.maxOutputTokens }, request);
        },
      };
    },
  };
}

function endpointOf(vendor: Vendor, setup: Setup): Endpoint {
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

function keyOf({ name, shell }: Setup, { keyVariable }: Endpoint): string | undefined {
  if (!keyVariable) return undefined;
  const key = shell[keyVariable]?.trim();
  if (key) return key;
  throw new EnvironmentError(
    `The provider ${name} has no key: ${keyVariable} is not set.`,
    `export ${keyVariable}=<your key>`,
  );
}
