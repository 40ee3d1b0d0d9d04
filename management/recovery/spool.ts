import { createHash, randomUUID } from 'node:crypto';
import { open, rm, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Bytes = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>;

const CHUNK = 256 * 1024;

/** Plain text too large for memory. Its file has no name, so not even a killed process leaves it behind. */
export class Spool {
  private constructor(
    readonly file: FileHandle,
    readonly size: number,
    readonly sha256: string,
  ) {}

  static async of(source: Bytes): Promise<Spool> {
    const path = join(tmpdir(), `butler-${randomUUID()}`);
    const file = await open(path, 'wx+', 0o600);
    try {
      await rm(path);
      const hash = createHash('sha256');
      for await (const chunk of source) {
        hash.update(chunk);
        await file.appendFile(chunk);
      }
      return new Spool(file, (await file.stat()).size, hash.digest('hex'));
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  static async ofFile(path: string): Promise<Spool> {
    const file = await open(path);
    try {
      return await Spool.of(file.createReadStream({ autoClose: false }));
    } finally {
      await file.close();
    }
  }

  async *chunks(start = 0, end = this.size): AsyncGenerator<Buffer> {
    for (let position = start; position < end;) {
      const length = Math.min(CHUNK, end - position);
      const { buffer, bytesRead } = await this.file.read(Buffer.allocUnsafe(length), 0, length, position);
      if (bytesRead === 0) throw new Error('a temporary file has shrunk');
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
