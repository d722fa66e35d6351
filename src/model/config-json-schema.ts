import * as z from 'zod/mini';
import { CONFIG_FILE, configSchema } from './config.ts';

/** The config's schema, for editors. */
export function configJsonSchema(): object {
  return { title: CONFIG_FILE, ...z.toJSONSchema(configSchema, { target: 'draft-7' }) };
}
