/** What tokens cost at the default research model's prices. @type {(input: number, output: number) => number} */
export const centsFor = (input, output) => (input * 0.3 + output * 1.2) / 1e4;
