import { EnvironmentError } from '../../core/errors.ts';
import { readPackageFile } from '../../os/assets.ts';
import { BadChange, OutOfBounds } from '../editing/confine.ts';
import { ShownFiles } from '../editing/shown-files.ts';
import { NO_REASON, replyOf } from '../give-up.ts';
import type { Relay, Reply, Request } from '../provider.ts';
import { contentsOf, filesFor } from './attachments.ts';
import { changesIn } from './pasted-changes.ts';

const MOST_ROUNDS = 5;
const AGAIN = 'run this again';

/** Relays the prompt, and goes on until a pasted reply applies. */
export async function exchange(relay: Relay, request: Request): Promise<Reply> {
  const files = new ShownFiles(request);
  const edits = request.role === 'edit';
  const send = async (text: string, lead = ''): Promise<string> => {
    const masked = request.mask(text);
    request.onSend(masked);
    const pasted = await relay(lead + masked);
    request.signal.throwIfAborted();
    return pasted.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  };

  const forms = edits ? ['relay', 'relay-changes'] : ['relay'];
  const instructions = forms.map((name) => readPackageFile(`assets/prompts/${name}.md`));
  let text = await send(
    [filesFor(request.prompt, files), ...instructions].join('\n'),
    `${request.prompt}\n\n`,
  );

  for (let round = 1; ; round++) {
    if (/^(?:give up\.?)?$/i.test(text.trim())) return { text, gaveUp: NO_REASON };
    const reply = replyOf(text);
    if (reply.gaveUp !== undefined) return reply;
    const wanted = [...text.matchAll(/^[*`]*SHOW:[*` ]*([^*`\n]+)/gm)].map(([, path = '']) => path.trim());
    const trouble =
      wanted.length > 0 ? 'it asks for more files' : edits ? troubleApplying(text, files) : undefined;
    if (trouble === undefined) return reply;
    if (round === MOST_ROUNDS)
      throw new EnvironmentError(`After ${round} replies none was usable. The last: ${trouble}.`, AGAIN);
    text = await send(
      wanted.length > 0
        ? contentsOf(wanted, files)
        : `None of that reply was applied: ${trouble}. Send all the changes again, in the forms given.\n`,
    );
  }
}

/** Applies the reply, or says why it could not. */
function troubleApplying(text: string, files: ShownFiles): string | undefined {
  try {
    const changes = changesIn(text, files.list());
    if (changes.length === 0) return 'no change was found in it';
    files.apply(changes);
    return undefined;
  } catch (error) {
    if (error instanceof OutOfBounds)
      throw new EnvironmentError(`The reply was refused whole: ${error.message}.`, AGAIN);
    if (error instanceof BadChange) return error.message;
    throw error;
  }
}
