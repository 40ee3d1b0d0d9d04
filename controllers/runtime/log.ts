import { printable, withoutPrivateKeys } from '../../lib/text.js';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

type Fields = Readonly<Record<string, string | number | boolean | undefined>>;
export type Logger = Readonly<Record<LogLevel, (message: string, fields?: Fields) => void>>;

/** One JSON object a line. Fields are scalars, so that no whole object, and no Secret, is logged by accident. */
export function jsonLogger(output: { write(text: string): unknown }, least: LogLevel = 'info'): Logger {
  const at =
    (level: LogLevel) =>
    (message: string, fields?: Fields): void => {
      if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(least)) return;
      const line = JSON.stringify({ time: new Date().toISOString(), level, message, ...fields });
      output.write(`${printable(withoutPrivateKeys(line))}\n`);
    };
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
