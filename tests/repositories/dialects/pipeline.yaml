#cloud-config
hostname: #{Name}#
package_update: $(refresh)
pakages: [git]
