import { parse } from 'yaml';
import { OffbookError, toFailure } from '../../contract/errors';
import { parseJsonText } from '../../store/input-files';

/** In characters. The parser is slow, and each alias may repeat all of it. */
const longestYaml = 250_000;

export function parseYaml(text: string, file: string): unknown {
  if (text.length > longestYaml) {
    throw new OffbookError('input', `${file} has more than ${longestYaml} characters of YAML. Save it as JSON.`);
  }
  let json: string;
  try {
    // No numbers, so that 007 stays a name. Of two equal keys the last counts, as in text-generation-webui.
    const value: unknown = parse(text, {
      schema: 'failsafe',
      customTags: ['null', 'bool'],
      uniqueKeys: false,
      maxAliasCount: 20,
      logLevel: 'error',
    });
    // Through JSON, which has no cycles and whose depth is checked.
    json = JSON.stringify(value);
  } catch (error) {
    const cause = toFailure(error)
      .message.replace(/:?\n.*/s, '')
      .replace(/[\p{C}\s]+/gu, ' ');
    throw new OffbookError('input', `${file} is not valid YAML (${cause}). Correct that and try again.`);
  }
  return parseJsonText(json, file);
}
