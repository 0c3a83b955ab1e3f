//! Turns the table in `commands` into Tauri's commands and the window's types.

/// Makes each row an async Tauri command, registers it, and describes it for `bindings`. The rows
/// in the first braces answer even when the backend cannot be opened.
macro_rules! commands {
    (
        |$shell:ident| {
            $($own:ident($($own_arg:ident: $own_type:ty),*) -> $own_reply:ty { $($own_body:tt)* })*
        }
        |$backend:ident, $job:ident|
        $($name:ident($($arg:ident: $type:ty),*) -> $reply:ty { $($body:tt)* })*
    ) => {
        $(
            #[tauri::command(rename_all = "snake_case")]
            async fn $own(
                $shell: tauri::AppHandle,
                $($own_arg: $own_type),*
            ) -> creel_engine::Result<$own_reply> {
                $($own_body)*
            }
        )*

        $(
            #[tauri::command(rename_all = "snake_case")]
            #[allow(unused_variables, reason = "not every command needs the backend or its job")]
            async fn $name(
                lazy: tauri::State<'_, crate::backend::LazyBackend>,
                $job: crate::jobs::Job,
                $($arg: $type),*
            ) -> creel_engine::Result<$reply> {
                let $backend = lazy.get().await?;
                $($body)*
            }
        )*

        pub(crate) fn handler() -> impl Fn(tauri::ipc::Invoke) -> bool + Send + Sync + 'static {
            tauri::generate_handler![$($own,)* $($name),*]
        }

        #[cfg(test)]
        pub(crate) fn describe(bindings: &mut crate::bindings::Bindings) {
            $(
                let args = [$((stringify!($own_arg), bindings.name::<$own_type>())),*];
                bindings.command::<$own_reply>(stringify!($own), &args);
            )*
            $(
                let args = [$((stringify!($arg), bindings.name::<$type>())),*];
                bindings.command::<$reply>(stringify!($name), &args);
            )*
        }
    };
}

pub(crate) use commands;
