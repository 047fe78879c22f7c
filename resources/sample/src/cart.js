import { vatOn } from './vat.js'

export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0)
}

/** What the customer pays, in cents. */
export function total(items, discount = 0) {
  const net = subtotal(items) - discount
  return net + vatOn(subtotal(items))
}
