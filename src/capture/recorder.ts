import { StringDecoder } from 'node:string_decoder';
import { createCondenser } from '../failure/output/condenser.js';
import type { Redactor } from '../redaction/index.js';

const EXCERPT_CHARACTERS = 200_000;
const MAX_HELD_CHARACTERS = 1 << 20;

export interface RecordedOutput {
  excerpt: string;
  tail: string;
}

export interface Recorder {
  /** A sink for one of the command's streams. */
  channel(): (chunk: Buffer) => void;
  end(): RecordedOutput;
}

/** Redacts all output, and only then cuts it, in bounded memory. */
export function createRecorder(redactor: Redactor): Recorder {
  const condenser = createCondenser({ limit: EXCERPT_CHARACTERS });
  const redacting = redactor.stream((text) => condenser.write(text));
  const channels: { decoder: StringDecoder; unfinished: string }[] = [];
  return {
    channel() {
      const channel = { decoder: new StringDecoder('utf8'), unfinished: '' };
      channels.push(channel);
      // Streams are merged by whole lines, so that one cannot split a secret in the other.
      return (chunk) => {
        const text = channel.decoder.write(chunk);
        const isOverlong = channel.unfinished.length > MAX_HELD_CHARACTERS;
        const end = isOverlong ? text.length : text.lastIndexOf('\n') + 1;
        if (end > 0) redacting.write(channel.unfinished + text.slice(0, end));
        channel.unfinished = end > 0 ? text.slice(end) : channel.unfinished + text;
      };
    },
    end() {
      const lastLines = channels.map(({ decoder, unfinished }) => unfinished + decoder.end());
      redacting.write(lastLines.filter(Boolean).join('\n'));
      redacting.end();
      return condenser.end();
    },
  };
}
