import { BridleError } from '#core/errors'

/**
 * Editing works on a file's *units*: a string with one character for each byte (or pair, in UTF-16), which turns back
 * into exactly the bytes that it came from, valid or not. Line ends, spaces and tabs are themselves in it.
 */
export interface Encoding {
  name: string
  /** How many bytes at the start of the file are a byte order mark. */
  bomLength: number
  unitsOf(bytes: Buffer): string
  bytesOf(units: string): Buffer
  /** Text to units. Throws if the encoding lacks a character. */
  encode(text: string): string
  decode(units: string): string
  /** For a file that arrives in chunks. No argument ends it. */
  decoder(): (chunk?: Buffer) => string
}

const BOMS = { 'utf-8': 'efbbbf', 'utf-32le': 'fffe0000', 'utf-16le': 'fffe', 'utf-16be': 'feff' }
const ASCII_SAMPLE = 'az AZ 09 +&-\t\r\n'

const byteUnits = {
  unitsOf: (bytes: Buffer): string => bytes.toString('latin1'),
  bytesOf: (units: string): Buffer => Buffer.from(units, 'latin1'),
}

const streamDecoder = (name: string) => (): ((chunk?: Buffer) => string) => {
  const decoder = new TextDecoder(name)
  return (chunk) => decoder.decode(chunk, { stream: chunk !== undefined })
}

const utf8 = (bomLength: number): Encoding => ({
  name: 'utf-8',
  bomLength,
  ...byteUnits,
  encode: (text) => Buffer.from(text).toString('latin1'),
  decode: (units) => Buffer.from(units, 'latin1').toString(),
  decoder: streamDecoder('utf-8'),
})

function utf16(name: string, bomLength: number): Encoding {
  const ordered = (bytes: Buffer): Buffer => (name === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes)
  return {
    name,
    bomLength,
    unitsOf(bytes) {
      if (bytes.length % 2 === 0) return ordered(bytes).toString('utf16le')
      throw new BridleError('BAD_ENCODING', `The file has an odd number of bytes, so it is not whole ${name}.`)
    },
    bytesOf: (units) => ordered(Buffer.from(units, 'utf16le')),
    encode: (text) => text,
    decode: (units) => units,
    decoder: streamDecoder(name),
  }
}

async function legacy(name: string): Promise<Encoding> {
  const iconv = await import('iconv-lite')
  const encode = (text: string): string => Buffer.from(iconv.encode(text, name)).toString('latin1')
  const decode = (units: string): string => iconv.decode(byteUnits.bytesOf(units), name)
  // Bytes can be spliced only where ASCII is itself and a character does not depend on those before it.
  if (!iconv.encodingExists(name) || encode(ASCII_SAMPLE) !== ASCII_SAMPLE || /2022|^hz/.test(name)) {
    const examples = 'utf-8, utf-16le, utf-16be, windows-1252, gbk or shift_jis'
    throw new BridleError('BAD_ENCODING', `The encoding "${name}" is not supported. Name one such as ${examples}.`)
  }
  return {
    name,
    bomLength: 0,
    ...byteUnits,
    decode,
    encode(text) {
      const units = encode(text)
      if (decode(units) === text) return units
      const lost = Array.from(text).find((character) => decode(encode(character)) !== character)
      throw new BridleError('BAD_ENCODING', `${name} has no character "${lost}". Nothing was changed.`)
    },
    decoder() {
      const decoder = iconv.getDecoder(name)
      return (chunk) => (chunk ? decoder.write(chunk) : (decoder.end() ?? ''))
    },
  }
}

/** What the byte order mark at the start of `head` says; else the named encoding; else UTF-8. Nothing is guessed. */
export async function encodingOf(head: Buffer, named = 'utf-8'): Promise<Encoding> {
  const start = head.toString('hex', 0, 4)
  const [marked, bom = ''] = Object.entries(BOMS).find(([, mark]) => start.startsWith(mark)) ?? []
  const name =
    marked ??
    named
      .trim()
      .toLowerCase()
      .replace(/^utf[-_]?(8|16)[-_]?/, 'utf-$1')
  if (name === 'utf-8' || name === '') return utf8(bom.length / 2)
  return name === 'utf-16le' || name === 'utf-16be' ? utf16(name, bom.length / 2) : legacy(name)
}
