import type { Problem } from '../../lib/problem.js';
import { showsPrivateKey, withoutPrivateKeys } from '../../lib/text.js';
import type { Diagnostic } from '../diagnostic.js';
import { decode } from '../../lib/encoding.js';
import { goScalarsIn, respelt } from './go-scalars.js';
import { outlinesOf, rangeIn, type Outline } from './outline.js';
import { LIMITS, parseIntent, type Parsed, type SyntaxFault } from './parse.js';
import { firstReleaseRefused, INVISIBLE, pitfallIn, placeAt } from './pitfalls.js';

const wholeFile = (message: string, help: string): Parsed => ({ fault: { line: 1, column: 1, message, help } });

interface SourceOptions {
  /** No line of it is ever quoted. */
  readonly isSensitive?: boolean;
  /** The whole of it is Helm values. */
  readonly isValuesFile?: boolean;
  /** Release 0.1.0 may have stored it, so what that took for text, such as `0X1F` in Helm values, stays text. */
  readonly mayBeOfFirstRelease?: boolean;
}

/** A YAML or JSON file that people write, which can say where any of its values stands. */
export class SourceFile {
  readonly text: string = '';
  /** Points at the first value that keeps the meaning that it had in release 0.1.0. */
  keptReading?: Diagnostic;
  private readonly parsed: Parsed;
  private holdsSecrets?: boolean;
  private outlines?: Outline[];

  constructor(
    readonly path: string,
    readonly bytes: Buffer,
    private readonly options: SourceOptions = {},
  ) {
    const { isValuesFile = false, mayBeOfFirstRelease } = options;
    if (bytes.length > LIMITS.bytes) {
      this.parsed = wholeFile(`the file is larger than ${LIMITS.bytes / 1024 / 1024} MiB`, 'split it');
      return;
    }
    try {
      this.text = decode(bytes);
    } catch {
      this.text = decode(bytes, { fatal: false });
      const place = placeAt(this.text, this.text.indexOf('\ufffd'));
      this.parsed = { fault: { ...place, message: 'the file is not UTF-8 text', help: 'save it as UTF-8' } };
      return;
    }
    let parsed = parseIntent(this.text, isValuesFile);
    if (mayBeOfFirstRelease && 'documents' in parsed) parsed = this.asInFirstRelease() ?? parsed;
    const fault = 'documents' in parsed ? pitfallIn(this.text, isValuesFile) : undefined;
    // Past an invisible space, the file's structure is not what it seems, and further faults would only confuse.
    this.parsed = !fault ? parsed : fault.message === INVISIBLE.message ? { fault } : { ...parsed, fault };
  }

  private asInFirstRelease(): Parsed | undefined {
    const kept = goScalarsIn(this.text).filter(({ source }) => !firstReleaseRefused(source, this.text));
    if (!kept[0]) return undefined;
    const message = 'Helm and kubectl read this value otherwise than Butler 0.1.0 did';
    const help = 'write a plain decimal number, or put it in quotes; `butleradm upgrade` keeps its present meaning';
    this.keptReading = this.at({ ...placeAt(this.text, kept[0].offset), message, help });
    return parseIntent(respelt(this.text, kept, ({ inYaml }) => inYaml));
  }

  /** None if the file cannot be parsed. Empty ones count, as `null`. */
  get documents(): readonly unknown[] {
    return 'documents' in this.parsed ? this.parsed.documents : [];
  }

  get syntaxError(): Diagnostic | undefined {
    if (!('fault' in this.parsed)) return undefined;
    const { fault } = this.parsed;
    // The parser's reason can quote a value, such as a password that starts with * or !.
    const message = this.mayHoldSecrets
      ? fault.message.replace(/^(not valid YAML|duplicate key).*/s, '$1')
      : fault.message;
    return this.at({ ...fault, message });
  }

  private get mayHoldSecrets(): boolean {
    return (this.holdsSecrets ??=
      this.options.isSensitive ||
      /kind["']?\s*:\s*["']?Secret|stringData/.test(this.text) ||
      showsPrivateKey(this.text));
  }

  /** Points at the value at `path`, or at the nearest thing around it that is written. */
  diagnose(document: number, { path, message, help, severity = 'error', isSensitive }: Problem): Diagnostic {
    this.outlines ??= outlinesOf(this.text);
    const [start, end] = rangeIn(this.outlines[document], path, message.startsWith('unknown field'));
    return {
      ...this.at({ ...placeAt(this.text, start), message, help }),
      severity,
      length: end - start,
      ...(isSensitive && { source: undefined }),
    };
  }

  private at({ line, column, message, help }: SyntaxFault): Diagnostic {
    const written = this.text.split('\n', line)[line - 1];
    const looksSecret = /passw|secret\w*["']?\s*:\s*\S|token|private|sshAuthorizedKey|:\/\/[^/\s]*@/i.test(
      written ?? '',
    );
    const source = this.mayHoldSecrets || looksSecret ? undefined : written;
    const words = { message: withoutPrivateKeys(message), help: withoutPrivateKeys(help) };
    return { severity: 'error', file: this.path, line, column, ...words, source };
  }
}
