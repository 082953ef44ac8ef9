//! From an expression to its type.

mod calls;
mod expressions;
mod generics;
mod namesakes;
mod overloads;
mod symbols;

pub use calls::Call;
pub use generics::Variables;
pub use overloads::Fit;
