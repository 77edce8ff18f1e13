mod citations;
mod figures;
mod properties;
