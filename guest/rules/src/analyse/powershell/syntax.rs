//! The shape of a parsed script. It keeps only the differences that matter to the effects.
//!
//! Chains of operators are flat lists, so a tree is only as deep as the script's brackets.

use std::rc::Rc;

/// A whole script, the body of a function, or a `{ ... }` that is used as a value.
#[derive(Default)]
pub struct Block {
    /// The name of each parameter in lower case, and its default.
    pub parameters: Vec<(String, Option<Expression>)>,
    pub statements: Vec<Statement>,
}

pub enum Statement {
    /// Pipelines that are joined by `&&` and `||`. A final `&` runs them in the background.
    Chain {
        first: Pipeline,
        rest: Vec<(Link, Pipeline)>,
        background: bool,
    },
    /// `operator` is the character before the `=`, as in `+=`.
    Assignment {
        target: Expression,
        operator: Option<char>,
        value: Box<Statement>,
    },
    /// Each branch is a condition and a body.
    If {
        branches: Vec<(Vec<Statement>, Vec<Statement>)>,
        otherwise: Vec<Statement>,
    },
    ForEach {
        variable: String,
        values: Vec<Statement>,
        body: Vec<Statement>,
    },
    /// Statements that may not run to their end, or at all, such as a `while` loop or a `try`.
    Maybe(Vec<Statement>),
    /// The same, for a `catch` or a `switch`, in which `$_` has a new meaning.
    Handler(Vec<Statement>),
    Function {
        name: String,
        body: Rc<Block>,
    },
    Leave(Leave, Option<Box<Statement>>),
}

#[derive(Clone, Copy)]
pub enum Link {
    And,
    Or,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Leave {
    Exit,
    Return,
    Throw,
    /// `break` or `continue`.
    Loop,
}

pub type Pipeline = Vec<Stage>;

/// One element of a pipeline.
pub struct Stage {
    /// The stage as it was written, shortened for a message.
    pub part: Rc<str>,
    pub work: Work,
    pub redirects: Vec<Redirect>,
}

pub enum Work {
    Command(Command),
    Expression(Expression),
}

pub struct Command {
    pub name: Expression,
    /// The command follows a dot, so the variables that it sets remain afterwards.
    pub dotted: bool,
    pub arguments: Vec<Argument>,
}

pub enum Argument {
    /// `-Name`, or `-Name:value`. The name has no dash.
    Parameter(String, Option<Expression>),
    Value(Expression),
    /// `a,b`. A program gets that as one argument, unless there is a space beside a comma.
    List {
        items: Vec<Expression>,
        spaced: bool,
    },
    /// `@name`, which spreads a variable over several arguments.
    Splat(String),
}

/// A redirection to a file. One such as `2>&1` touches no file and is left out.
pub struct Redirect {
    pub target: Expression,
    pub appends: bool,
    pub takes_output: bool,
}

pub enum Expression {
    /// Text whose quotes and escapes are resolved, or a number.
    Text(String),
    /// An argument with no quotes, in which a program sees `*` and `~` expanded.
    Bare(String),
    /// Text with variables or `$(...)` in it.
    Joined {
        pieces: Vec<Expression>,
        quoted: bool,
    },
    /// The name is in lower case.
    Variable(String),
    /// `$name++` or `$name--`.
    Counted(String),
    List(Vec<Expression>),
    /// `(...)` or `$(...)`. `@(...)` is a list that holds one of these.
    Statements(Vec<Statement>),
    Block(Rc<Block>),
    Table(Vec<(Expression, Statement)>),
    /// The name is in lower case, without `System.`.
    Type(String),
    Access(Box<Expression>, Vec<Accessor>),
    /// The first operand, then each operator in lower case with its right operand.
    Operation(Box<Expression>, Vec<(String, Expression)>),
    Not(Box<Expression>),
    /// A value that is not worked out, though the expressions in it run.
    Unseen(Vec<Expression>),
}

/// Names are in lower case.
pub enum Accessor {
    Property(String),
    Method(String, Vec<Expression>),
    Index(Expression),
}
