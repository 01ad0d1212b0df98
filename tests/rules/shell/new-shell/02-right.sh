#!/bin/bash
newgrp docker <<END
END
docker ps
