//! Whether another program listens on a port.

use std::{
    io::{self, ErrorKind},
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
};

use tokio::net::TcpSocket;

/// Call this before listening. macOS and Windows let one program listen on a port of localhost
/// while another has that port on all addresses, and the first then takes the other's requests.
/// Linux refuses that by itself.
pub(crate) fn refuse_if_taken(port: u16) -> io::Result<()> {
    if cfg!(target_os = "linux") { Ok(()) } else { try_each_address(port) }
}

/// Every system refuses the very same address twice. Nothing listens here, so no request arrives.
fn try_each_address(port: u16) -> io::Result<()> {
    let addresses: [IpAddr; 4] = [
        Ipv4Addr::UNSPECIFIED.into(),
        Ipv4Addr::LOCALHOST.into(),
        Ipv6Addr::UNSPECIFIED.into(),
        Ipv6Addr::LOCALHOST.into(),
    ];
    let mut errors = addresses.into_iter().filter_map(|address| try_to_bind(address, port).err());
    // Any other error, such as that of a computer without IPv6, is left to the real attempt.
    errors.find(|error| error.kind() == ErrorKind::AddrInUse).map_or(Ok(()), Err)
}

fn try_to_bind(address: IpAddr, port: u16) -> io::Result<()> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // Unix needs this to ignore connections that were just closed. Windows would ignore listeners.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind((address, port).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_taken_only_while_something_listens_on_it() {
        // Bound and not listening, this keeps the port from other tests.
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(cfg!(unix)).unwrap();
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let port = socket.local_addr().unwrap().port();
        if cfg!(target_os = "linux") {
            try_each_address(port).unwrap();
        }

        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
        let _listener = runtime.block_on(async { socket.listen(1) }).unwrap();
        assert_eq!(try_each_address(port).unwrap_err().kind(), ErrorKind::AddrInUse);
    }
}
