//! What crosses between the window and the shell as bytes, and not as JSON.

use tauri::{
    Runtime,
    ipc::{
        CommandArg, CommandItem, InvokeBody, InvokeError, InvokeResponseBody, IpcResponse, Response,
    },
};
use ts_rs::TS;

/// An event's body.
#[derive(TS)]
#[ts(type = "ArrayBuffer")]
pub(crate) struct Body(Response);

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Response::new(bytes))
    }
}

impl IpcResponse for Body {
    fn body(self) -> tauri::Result<InvokeResponseBody> {
        self.0.body()
    }
}

/// A file's bytes. They are the whole of their request, so their command has no other argument.
#[derive(TS)]
#[ts(type = "ArrayBuffer")]
pub(crate) struct Upload(pub(crate) Vec<u8>);

impl<'de, R: Runtime> CommandArg<'de, R> for Upload {
    fn from_command(command: CommandItem<'de, R>) -> Result<Self, InvokeError> {
        match command.message.payload() {
            InvokeBody::Raw(bytes) => Ok(Self(bytes.clone())),
            InvokeBody::Json(_) => Err("the file did not arrive as bytes".into()),
        }
    }
}
