workers:
  postKubeadmCommands:
    - date
    - done
