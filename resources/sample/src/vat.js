export const VAT_RATE = 0.2

/** The VAT on a net amount, to the nearest cent. */
export function vatOn(netCents) {
  return Math.round(netCents * VAT_RATE)
}
