import { hasPlainWord, isPlaceholder, isUuid, looksCryptic, looksLikePath, looksRandom } from './looks.js';
import type { Strength } from './names.js';

/**
 * Where a value stands. `literal`: in quotes, or in a variable or flag. `bare`: unquoted in what may be
 * settings or code. `code`: unquoted in what is surely code or a sentence. `nearby`: merely next to the name.
 */
export type Standing = 'literal' | 'bare' | 'code' | 'nearby';

const JUDGED_LENGTH = 200;
const VERSION = /^[~^]?\d{1,3}\.\d{1,3}\.\d{1,4}(?:-[\w.]+)?$/;
const NAME = /^[&*@$!]{0,2}[A-Za-z_]\w*[!?]?$/;
const EXPRESSION = /^[&*@$!:]{0,2}[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_#]|!?[([<])|^[([{/]/;

export function isSecretValue(whole: string, strength: Strength, standing: Standing): boolean {
  if (whole.length < (strength === 'sure' ? 4 : 8)) return false;
  const value = whole.slice(0, JUDGED_LENGTH);
  if (/\$\{|\{\{|^[a-z]+:\/\/|^(?:sha\d+[-:]|0x[\da-f]{1,16}$)/.test(value) || looksLikePath(value))
    return false;
  const mayBePassword = standing === 'literal' || (standing === 'bare' && strength === 'sure');
  if (!mayBePassword && isIdentifier(value)) return false;
  if (strength === 'possible')
    return (
      isOpaque(value, 20) && !/^[\da-f]+$/.test(value) && !isUuid(value) && !/[\w-]-[\da-f]{16,}$/.test(value)
    );
  if (isPlaceholder(value) || VERSION.test(value)) return false;

  if (strength === 'likely')
    return (
      isOpaque(value, 12) ||
      (standing === 'literal' &&
        /^[\w+/=-]{12,}$/.test(value) &&
        /\d|^[a-z]{16,}$/.test(value) &&
        /[a-z]/i.test(value))
    );
  if (standing === 'literal') return !isSentence(value);
  if (standing === 'nearby')
    return value.length >= 6 && looksCryptic(value) && !isCode(value) && !/^\d+[a-z]{1,10}$|:\d+/.test(value);
  if (standing === 'code')
    return isOpaque(value, 12) || (/\d\d/.test(value) && !isCode(value) && looksCryptic(value));
  return !isCode(value) && !isSentence(value);
}

/** Long, made of a token's characters, and not made of words. */
export function isOpaque(value: string, minLength: number): boolean {
  if (
    value.length < minLength ||
    !/^[\w+/=.~%:|-]+$/.test(value) ||
    /^[\w/-]+\.[a-z]{2,4}(?::\d+)*$/.test(value)
  )
    return false;
  return looksRandom(value) || (!value.includes('.') && /\d[A-Za-z]+\d+[A-Za-z]/.test(value));
}

/** Such as `testRsa2048Key` or `uint16`, which digits alone would make look like a password. */
function isIdentifier(value: string): boolean {
  return (
    /^u?int\d+$|^\[\d*\]\w/.test(value) ||
    (/^[&*]?[\w.]+$/.test(value) && /[a-z\d][A-Z_.]/.test(value) && hasPlainWord(value, 4))
  );
}

function isCode(value: string): boolean {
  if (/^(?:\w+\.)*[A-Za-z_]{3}\w*\((?:$|\w*[.(,])/.test(value)) return true;
  if (NAME.test(value))
    return (
      /^[A-Z]+(?:_[A-Z]+)+$/.test(value) ||
      (hasPlainWord(value, 2) && !/\d\d|\d[a-z]/.test(value) && !looksRandom(value))
    );
  if (!EXPRESSION.test(value) || /[@#%^~]/.test(value.slice(1))) return false;
  return !/\d/.test(value) || !looksRandom(value.replace(/\W+/g, ''));
}

function isSentence(value: string): boolean {
  return (
    /\s/.test(value) &&
    (/^\s|[:.?]\s*$|[^ -~]/.test(value) ||
      /\b(?:passwords?|secret|key|token|is|must|should|not|the|your|to|de|too|enter|required|invalid|missing)\b/i.test(
        value,
      ))
  );
}
