import type { Config, ProviderSettings } from '../core/config/schema.ts';
import type { Provider, Relay } from './provider.ts';

const DEFAULT_TIMEOUT_SECONDS = 1800;

export interface ProviderContext {
  config: Config;
  /** The environment that b3ubot was started in. */
  shell: NodeJS.ProcessEnv;
  workspace: string;
  /** There is none without a terminal. */
  relay: Relay | undefined;
}

/** One provider, as the user named and configured it. */
export interface Setup extends ProviderContext {
  name: string;
  settings: ProviderSettings;
}

export interface Availability {
  usable: boolean;
  detail: string;
}

/** A way of getting proposals. Neither method runs a program, loads an SDK or opens a connection. */
export interface Kind {
  /** The settings that it reads. Any other is refused, so that none is silently ignored. */
  takes: readonly (keyof ProviderSettings)[];
  /** Throws a `UsageError` when the setup can never work. */
  create(setup: Setup): Provider;
  readiness(setup: Setup): Availability;
}

export function timeLimitSeconds({ settings }: Setup): number {
  return settings.timeout ?? DEFAULT_TIMEOUT_SECONDS;
}

/** Where a setting of this provider is in the config, for a message. */
export function settingPath({ name }: Setup, key: keyof ProviderSettings): string {
  return `providers.${name}.${key}`;
}
